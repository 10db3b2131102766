#!/bin/sh
# A user's script, written against the command of colwire 0.1.0. command.txt is what it printed with that release.
# Usage, in an empty folder and with colwire on the PATH: command.sh TCP_URL HTTP_URL
set -u
tcp_url=$1
http_url=$2
export TZ=UTC

structure='id UInt32, name String'
limits='--max-block-bytes 100000000 --max-string-bytes 1000000 --max-frame-bytes 10000000'
limits="$limits --max-type-bytes 10000 --max-line-bytes 1000000 --max-depth 20"

# Prints a command, its output and its exit status. Its messages may change, and stay on standard error.
run() {
  printf '$ colwire %s\n' "$*" | sed "s|$limits|LIMITS|; s|://[^/? ]*|://SERVER|"
  colwire "$@"
  echo "status $?"
}

# The same for a command whose output is for people.
run_quietly() {
  run "$@" | sed -n '1p; $p'
}

hex() {
  od -An -v -tx1 "$1" | tr -d ' \n'
  echo
}

help_and_generate() {
  run_quietly --version
  run_quietly --help
  for command in cat convert inspect check compress decompress frame unframe query insert serve; do
    run_quietly $command -h
  done
  for kind in man bash zsh fish; do
    run_quietly --generate $kind
  done
  run cat --wrong
  run cat missing.native
}

cat_and_convert() {
  printf '1,Ada\n2,=Bo\n' >people.csv
  run convert people.csv people.native --structure "$structure"
  hex people.native
  run cat people.native people.native --limit 3
  run cat -n 1 -f JSONEachRow --columns name,id --threads 2 $limits <people.native
  run convert - - --input-format CSV --format Values <people.csv
  for format in TSVWithNamesAndTypes TSVRaw CSVWithNames JSONCompactEachRow Null Pretty Vertical; do
    run cat people.native --format $format
  done
  run cat people.native --format CSV --out-delimiter ';' --defuse-formulas
  run cat people.native --max-string-bytes 2
}

extensions() {
  for name in out.tsv out.tab out.jsonl out.bin out.buffers out.other out.csv.gz out.native.zst out.native.lz4; do
    colwire convert people.native $name
    run cat $name --structure "$structure"
  done
  colwire convert people.native out.json
  grep -v elapsed out.json
  run convert people.native out.xlsx
}

options_of_text() {
  printf 'day;price;other\n01/02/2024;1,5;x\n' >report.csv
  for order in --day-first --month-first; do
    run cat report.csv --structure 'day Date, price Float64' --delimiter ';' --decimal-comma $order \
      --skip-unknown-columns
  done
  echo '2024-03-15T00:00:00Z' | run cat --input-format TSV --structure 'at DateTime' --timezone Asia/Tokyo
}

options_of_native() {
  for method in none lz4 zstd; do
    colwire convert people.native framed.native --compress $method --out-revision 54493 --out-binary-types --sparse
    run cat framed.native --compressed --revision 54493 --binary-types
  done
  echo '{"j":{"a":1}}' >doc.jsonl
  for layout in '--dynamic-layout v1' '--dynamic-layout v2' '--dynamic-layout flattened' --json-as-string; do
    run convert doc.jsonl doc.native --structure 'j JSON' $layout
    run cat doc.native
  done
}

inspect_and_check() {
  run_quietly inspect people.native
  run inspect people.csv --json --input-format CSV --structure "$structure" --delimiter , --threads 1 $limits
  colwire convert people.native plain-frames.native --compress none
  run inspect plain-frames.native --json --compressed --revision 0 --timezone UTC
  run check people.native --columns id --threads 1 $limits
  cat people.native people.native | head -c 60 >cut.native
  run check cut.native
  run check cut.native --salvage
  run convert cut.native saved.native --salvage
  run cat saved.native
}

compress_and_decompress() {
  run compress people.csv people.frames --compress zstd --level 3 --threads 2
  run decompress people.frames back.csv --threads 2 $limits
  cat back.csv
  colwire compress <people.csv | run decompress
  colwire compress --compress none <people.csv >people.frames
  hex people.frames
  run decompress people.csv
}

frame_and_unframe() {
  for framing in EventStream JSONEachPacketBase64 JSONEachPacketString None; do
    run frame --framing $framing <people.csv
    colwire frame --framing $framing people.csv packets
    run unframe --framing $framing packets - $limits
    run cat packets --framing $framing --input-format CSV
  done
  printf '{"packet":"data","data":"1\\n"}\n{"packet":"progress","progress":{"read_rows":"1"}}\n' >unconfirmed
  run unframe --framing JSONEachPacketString unconfirmed payloads
  run unframe --framing JSONEachPacketString --allow-unconfirmed <unconfirmed
  run cat unconfirmed --framing JSONEachPacketString --input-format TSV --allow-unconfirmed
}

query_and_insert() {
  url=$1
  run query "$url" 'CREATE OR REPLACE TABLE release_sh (id UInt32, name String, n UInt8 DEFAULT 7) ENGINE = Memory'
  run insert "$url" release_sh people.native --setting max_threads=1 --query-id an_insert --threads 1 $limits
  echo '{"id":3,"other":1}' | run insert "$url" default.release_sh --input-format JSONEachRow --skip-unknown-columns
  run insert "$url" release_sh framed.native --compressed --revision 54493 --binary-types --columns id
  echo 'SELECT * FROM release_sh ORDER BY id, name' | run query "$url" - -f CSV --out-delimiter ';' --defuse-formulas
  run query "$url" "SELECT {s:String}, queryID(), getSetting('max_threads') FORMAT JSONCompactEachRow" \
    --param 's=a\b' --query-id a_query --setting max_threads=3 --threads 1 $limits
  run query "$url" 'SELECT 1 AS n' -o one.native --compress lz4 --out-revision 54493 --out-binary-types --sparse \
    --dynamic-layout v2 --json-as-string
  run cat one.native --compressed --revision 54493 --binary-types
  run query "$url" 'SELECT 2' --output two.csv
  cat two.csv
  run query "$url" 'SELECT * FROM missing'
  run query "$url" 'DROP TABLE release_sh'
}

urls() {
  run query "$tcp_url" 'SELECT name FROM given' --external given=people.native
  run query "$tcp_url/system?compression=zstd&chunked=1&session=1&max_connections=1&max_threads=3" \
    "SELECT currentDatabase(), getSetting('max_threads')"
  run query "$http_url?compression=none&framing=0&connect_timeout=5&read_timeout=5&idle_timeout=5" 'SELECT 1'
  (export CLICKHOUSE_PASSWORD=wrong && run query "$tcp_url" 'SELECT 1')
}

# Sets $gateway to its URL.
start_gateway() {
  : >gateway.log
  colwire serve --upstream "$tcp_url" --listen 127.0.0.1:0 "$@" 2>gateway.log &
  process=$!
  trap 'kill $process' EXIT
  until gateway=$(grep -o 'https*://127.0.0.1:[0-9]*' gateway.log); do
    kill -0 $process || exit 1
    sleep 0.05
  done
}

stop_gateway() {
  trap - EXIT
  kill $process
  wait $process
  echo "gateway: status $?"
}

# Prints the status, the type and the code of any exception. The body goes to a file.
request() {
  path=$1
  shift
  printf '> %s: ' "$path"
  curl -s --noproxy '*' -o body -D headers -w '%{http_code} %{content_type}\n' "$@" "$gateway$path"
  grep -i '^X-ClickHouse-Exception-Code' headers | tr -d '\r'
}

answer() {
  request "$@"
  cat body
}

routes() {
  answer /ping
  answer /
  request /play
  request /play.js
  request /missing
  answer '/?query=SELECT+1'
  answer /query -d 'SELECT 2'
  request /metrics
  for name in open_connections running_queries refused_connections_total failed_requests_total requests_total \
    incomplete_responses_total received_bytes_total sent_bytes_total request_duration_seconds; do
    grep "^# TYPE colwire_$name " body
  done
}

parameters_and_headers() {
  answer '/?query=SELECT&query_id=q&database=system&param_n=7&max_threads=3&session_id=s' \
    -d "queryID(), currentDatabase(), {n:UInt8}, getSetting('max_threads')"
  grep -i -e '^X-ClickHouse-Query-Id' -e '^X-ClickHouse-Format' headers | tr -d '\r' | sort
  answer '/?user=default&password=' -d 'SELECT currentUser()'
  answer / -H 'X-ClickHouse-User: default' -H 'X-ClickHouse-Key;' -H 'X-ClickHouse-Format: CSV' -d "SELECT 'a'"
  request / -u default:wrong -d 'SELECT 1'
  answer '/?default_format=CSV&format_csv_delimiter=|' -d 'SELECT 1, 2'
  answer '/?wait_end_of_query=1&http_response_buffer_size=1000' -d 'SELECT 1 AS n FORMAT JSONEachRow'
  request '/?client_protocol_version=54454&output_format_native_encode_types_in_binary_format=1' \
    -d 'SELECT 1 AS n FORMAT Native'
  hex body
  request / -d 'SELECT * FROM missing'
  request '/?query=CREATE+TABLE+release_get(n+UInt8)ENGINE=Memory'
  request '/?query=SELECT+1' -H 'Origin: https://allowed.example'
  request '/?query=SELECT+1' -H 'Origin: https://other.example'
  request / -X OPTIONS -H 'Origin: https://allowed.example'
}

framed_answers() {
  for framing in EventStream JSONEachPacketBase64 JSONEachPacketString; do
    request "/?framing_output_format=$framing&interactive_delay=1000&send_profile_events=0" -d 'SELECT 42'
    colwire unframe --framing $framing body
  done
  request '/?framing_output_format=EventStream&send_logs_level=trace&send_logs_source_regexp=executeQuery' -d 'SELECT 1'
  colwire unframe --framing EventStream body
}

compressed_requests() {
  request '/?compress=1' -d 'SELECT 1'
  colwire decompress body
  echo 'SELECT 2' | colwire compress | answer '/?decompress=1' --data-binary @-
  for coding in gzip zstd lz4; do
    request '/?enable_http_compression=1' -H "Accept-Encoding: $coding" -d 'SELECT 3'
    $coding -dc <body
    echo 'SELECT 4' | $coding -c | answer / -H "Content-Encoding: $coding" --data-binary @-
  done
}

inserts_and_limits() {
  request / -d 'CREATE OR REPLACE TABLE release_sh (n UInt32) ENGINE = Memory'
  request / -d 'INSERT INTO release_sh VALUES (1 + 1)'
  seq 2000 | request '/?query=INSERT+INTO+release_sh+FORMAT+TSV' --data-binary @-
  answer / -d 'SELECT count(), sum(n) FROM release_sh'
  request / -d 'DROP TABLE release_sh'
  request / -d "SELECT $(seq -s + 2000)"
  request / -H "X-Long: $(seq -s + 2000)" -d 'SELECT 1'
  request '/?wait_end_of_query=1' -d 'SELECT * FROM numbers(1000000)'
}

serve_http() {
  start_gateway --allow-origin https://allowed.example --max-connections 16 --max-header-bytes 4096 \
    --max-query-bytes 4096 --max-held-bytes 1000000 --idle-timeout 20 --drain-timeout 5 $limits
  routes
  parameters_and_headers
  framed_answers
  compressed_requests
  inserts_and_limits
  stop_gateway
  grep /ping gateway.log >access.jsonl
  run cat access.jsonl --columns method,path,user,query_id,status,exception_code,complete,received_bytes,sent_bytes
  run_quietly cat access.jsonl --columns peer,seconds
}

serve_https() {
  openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=colwire -addext subjectAltName=IP:127.0.0.1 \
    -keyout key.pem -out cert.pem
  start_gateway --tls-cert cert.pem --tls-key key.pem --no-access-log
  run query "$gateway/?ca_file=cert.pem" 'SELECT 1'
  run query "$gateway/?verify_tls=0" 'SELECT 2'
  run query "$gateway/" 'SELECT 3'
  stop_gateway
  echo "lines of the access log: $(grep -c '^{' gateway.log)"
}

help_and_generate
cat_and_convert
extensions
options_of_text
options_of_native
inspect_and_check
compress_and_decompress
frame_and_unframe
query_and_insert "$tcp_url"
query_and_insert "$http_url"
urls
serve_http
serve_https
