target_sources(colwire_core PRIVATE composite_parsers.cpp context.cpp dynamic_parsers.cpp gap_parser.cpp guess.cpp
  json_parser.cpp plain_parsers.cpp scalar_parsers.cpp scalars.cpp scanner.cpp spelling.cpp times.cpp whole_texts.cpp)
