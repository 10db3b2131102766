target_sources(colwire_core PRIVATE binary_type.cpp lexer.cpp make_type.cpp parameter.cpp schema.cpp schema_limits.cpp
  sql_aliases.cpp sql_tokens.cpp type.cpp type_name.cpp type_parser.cpp)
