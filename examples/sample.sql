-- sample.native is ClickHouse 26.7's answer to this query: 500 made-up web requests, in two blocks.
--   curl --data-binary @examples/sample.sql http://localhost:8123 > examples/sample.native
SELECT
    toDateTime64('2025-03-14 09:00:00', 3, 'Europe/Amsterdam')
        + toIntervalMillisecond(number * 730 + cityHash64(number, 1) % 700) AS time,
    reinterpretAsUUID(sipHash128(number)) AS request_id,
    toLowCardinality(['checkout', 'search', 'catalog', 'accounts'][1 + cityHash64(number, 2) % 4]) AS service,
    CAST(if(service = 'checkout', 'POST', 'GET'), 'Enum8(\'GET\' = 1, \'POST\' = 2)') AS method,
    concat('/api/', CAST(service, 'String'), '/', toString(cityHash64(number, 3) % 10000)) AS path,
    toUInt16([200, 200, 200, 200, 200, 200, 304, 404, 500][1 + cityHash64(number, 4) % 9]) AS status,
    toFloat32((20 + cityHash64(number, 5) % 2500) / 10) AS took_ms,
    toIPv4(toUInt32(toIPv4('203.0.113.0')) + toUInt32(cityHash64(number, 6) % 256)) AS client,
    if(method = 'POST', toDecimal64(cityHash64(number, 7) % 20000, 2) / 100, NULL) AS amount,
    arrayFilter(tag -> cityHash64(number, tag) % 3 = 0, ['mobile', 'cached', 'beta']) AS tags,
    map('region', ['eu-west', 'us-east', 'ap-south'][1 + cityHash64(number, 8) % 3]) AS labels,
    CAST(concat(
        '{"user":{"id":', toString(cityHash64(number, 9) % 5000), ',"premium":', if(number % 7 = 0, 'true', 'false'), '}',
        if(service = 'search', concat(',"query":"', ['café', 'rain coat', '自転車'][1 + number % 3], '"'), ''),
        if(status = 500, ',"error":{"reason":"upstream timed out","retries":3}', ''),
        '}'), 'JSON') AS details
FROM numbers(500)
SETTINGS max_block_size = 250, max_threads = 1
FORMAT Native
