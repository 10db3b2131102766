"""Edge values of each sort of type, and the types to put them into."""

CHICAGO, SAO_PAULO, LORD_HOWE = "'America/Chicago'", "'America/Sao_Paulo'", "'Australia/Lord_Howe'"
ID = "'550e8400-e29b-41d4-a716-446655440000'"

# Midnight in Chicago; the second 01:30 of its autumn; the first instant of a day whose midnight Sao Paulo skipped.
MIDNIGHT, REPEATED, NO_MIDNIGHT = 1704175200, 1730619000, 1541300400

# Each type, with the SQL of values that CAST turns into it.
SOURCES = {
    "Bool": ["true"],
    "UInt8": ["0", "1", "255"],
    "Int32": ["-1", "19724", "65536", "16777217", "2147483647"],
    "Int64": [str(REPEATED), "9007199254740993", "-9223372036854775808"],
    "UInt64": ["7", "18446744073709551615"],
    "UInt128": ["1", f"'{2**128 - 1}'"],
    "Int256": ["-5", "1", f"'{2**200}'"],
    "Float32": ["0.1", "-2", "16777216"],
    "Float64": ["1", "1.5", "0.29", "-0.125", "1e18", "1e300", "nan", "-inf", f"{REPEATED}.25"],
    "Decimal(9, 2)": ["1", "'-1.25'", "'9999999.99'"],
    "Decimal(50, 30)": ["2", "'0.000000000000000000000000000001'"],
    "Date": ["'1970-01-03'", "'2018-11-04'", "'2024-11-03'", "'2149-06-06'"],
    "Date32": ["'1900-01-01'", "'2024-03-10'", "'2299-12-31'"],
    f"DateTime({CHICAGO})": ["65536", str(MIDNIGHT), str(REPEATED), "4294967295"],
    f"DateTime({SAO_PAULO})": [str(NO_MIDNIGHT)],
    f"DateTime64(3, {LORD_HOWE})": ["'2024-04-07 00:00:00'", "'2024-10-06 02:30:00.125'", "'1969-12-31 12:00:00'"],
    "DateTime64(6, 'UTC')": ["'1969-12-31 23:59:59.5'", "'2299-12-31 00:00:00'"],
    "Time": ["'12:34:56'", "'-100:00:00'"],
    "IntervalSecond": ["5"],
    "Time64(3)": ["'00:00:01.500'"],
    "UUID": [ID],
    "IPv4": ["'192.0.2.1'"],
    "IPv6": ["'::ffff:192.0.2.1'", "'2001:db8::1'"],
    "Enum8('a' = 1, '7' = 2)": ["'a'", "'7'"],
    "FixedString(4)": ["'12'", "'a'"],
    "FixedString(16)": ["'1234567812345678'"],
    "String": [
        *("''", "'1'", "'-1'", "'256'", "'1.25'", "'1e3'", "'nan'", "'true'", "'a'", "'12:34:56'", ID),
        *("'2024-11-03'", "'2024-11-03 01:30:00'", "'2024-03-10 02:30:00'", "'2024-11-03T07:30:00.125Z'"),
        *("'192.0.2.1'", "'::1'", "'[1,2]'", '\'{"a":{"b":1}}\''),
    ],
    "Nullable(Int32)": ["NULL", "5"],
    "LowCardinality(Nullable(String))": ["NULL", "'5'"],
    "Array(Int32)": ["[]", "[1, 2]", "[1, 300]"],
    "Array(Nullable(Int32))": ["[1, NULL]"],
    "Array(Date)": ["['2018-11-04', '2024-01-02']"],
    "Array(Tuple(String, Int32))": ["[('k', 1)]"],
    "Tuple(a Int32, b String)": ["(1, '2')"],
    "Tuple(Array(String), Array(Int32))": ["(['k'], [1])"],
    f"Tuple(t DateTime({CHICAGO}))": [f"tuple({REPEATED})"],
    "Map(String, Int32)": ["map()", "map('k', 1)"],
    "Variant(Int64, String)": ["NULL", "5::Int64", "'x'"],
    "Dynamic": ["5::Int64", "toDate('2024-01-02')"],
    "JSON": ['\'{"a":1,"b":{"c":"x"}}\''],
}

TARGETS = [
    *("Bool", "UInt8", "Int32", "UInt32", "Int64", "UInt64", "Int128", "UInt128", "UInt256"),
    *("BFloat16", "Float32", "Float64", "Decimal(9, 2)", "Decimal(20, 0)", "Decimal(60, 30)"),
    *("Date", "Date32", "DateTime", f"DateTime({CHICAGO})", f"DateTime({SAO_PAULO})"),
    *(f"DateTime64(3, {LORD_HOWE})", f"DateTime64(9, {CHICAGO})", "Time", "Time64(6)"),
    *("UUID", "IPv4", "IPv6", "Enum8('a' = 1, '7' = 2)", "Enum16('a' = 1, '7' = 2, 'z' = 300)"),
    *("String", "FixedString(16)", "Nullable(Int64)", "LowCardinality(Nullable(String))"),
    *("Array(UInt8)", "Array(Nullable(String))", f"Array(DateTime({SAO_PAULO}))", "Array(Tuple(String, Int64))"),
    *("Tuple(b Int8, c String)", "Tuple(x Int64, y String)", "Map(String, Int64)"),
    *("Variant(Int64, String)", "Dynamic", "JSON", "JSON(a String, t DateTime('UTC'))"),
]

VALUES = [(type, value) for type, values in SOURCES.items() for value in values]
