// `compress` and `decompress`: any bytes into and out of ClickHouse's compression frames.

#include "commands.hpp"

namespace colwire::cli {

ExitStatus pour(Source& source, Sink& sink) {
  for (std::string_view bytes = source.read(); !bytes.empty(); bytes = source.read()) sink.write(bytes);
  sink.finish();
  return success;
}

ExitStatus compress(const FramesArguments& arguments) {
  FileProgress progress(arguments.to);
  const std::unique_ptr<Source> source = open_bytes(arguments.from, arguments.to, progress);
  return pour(*source,
              *to_frames(locations::sink_to(arguments.to), arguments.method, arguments.level, arguments.threads));
}

ExitStatus decompress(const FramesArguments& arguments) {
  FileProgress progress(arguments.to);
  const std::unique_ptr<Source> source =
      from_frames(open_bytes(arguments.from, arguments.to, progress), arguments.limits, arguments.threads);
  return pour(*source, *locations::sink_to(arguments.to, arguments.threads));
}

}  // namespace colwire::cli
