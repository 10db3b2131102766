colwire_add_test(structs SOURCES structs_test.cpp typed_columns_test.cpp)
colwire_add_test(structs_server SOURCES server_test.cpp LIBRARIES colwire_client LABEL server SERVERS 26.7)

# A case of misuse.cpp, and what the compiler must say of it.
function(colwire_add_misuse case compiler words)
  add_test(NAME misuse_${case} COMMAND "${compiler}" -std=c++20 -fsyntax-only -D${case}
    "-I${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp")
  set_tests_properties(misuse_${case} PROPERTIES LABELS compiler PASS_REGULAR_EXPRESSION "${words}"
    FAIL_REGULAR_EXPRESSION "error: .*error: ")
endfunction()

colwire_add_misuse(UNMAPPED_MEMBER "${CMAKE_CXX_COMPILER}" "&Event::lock.*no column for the type")
colwire_add_misuse(TEXT_AS_BOOL "${CMAKE_CXX_COMPILER}" "error: [^\n]*expected a number")
colwire_add_misuse(POINTER_AS_BOOL "${CMAKE_CXX_COMPILER}" "error: [^\n]*expected a number")
colwire_add_misuse(OPTIONAL_AS_BOOL "${CMAKE_CXX_COMPILER}" "error: [^\n]*expected a number")

find_program(COLWIRE_CLANG NAMES clang++ clang++-14)
if(COLWIRE_CLANG)
  colwire_add_misuse(STRING_OF_TEMPORARY "${COLWIRE_CLANG}" "Wdangling")
  colwire_add_misuse(COLUMN_OF_TEMPORARY "${COLWIRE_CLANG}" "Wdangling")
else()
  message(STATUS "Leaving out the tests of dangling views: only clang warns of those")
endif()
