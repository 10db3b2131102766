# Debian has no Arrow, and the makers' wheel has the C++ libraries and their headers for every platform.
set(COLWIRE_PYARROW_DIR "" CACHE PATH "The folder of a pyarrow package to take Arrow from; by default one is downloaded")
set(pyarrow "${COLWIRE_PYARROW_DIR}")
if(NOT pyarrow)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/tools/fetch-arrow"
    OUTPUT_VARIABLE pyarrow OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
file(GLOB linked "${pyarrow}/libarrow.so.*" "${pyarrow}/libparquet.so.*")
file(GLOB stores "${pyarrow}/libarrow_s3.so.*" "${pyarrow}/libarrow_gcs.so.*" "${pyarrow}/libarrow_azure.so.*")
file(GLOB licenses "${pyarrow}-*.dist-info/licenses/*")
if(NOT linked)
  message(FATAL_ERROR "COLWIRE_PYARROW_DIR: expected libarrow.so and libparquet.so in ${pyarrow}")
endif()
set(colwire_arrow_libraries ${linked} ${stores} PARENT_SCOPE)
set(colwire_arrow_licenses ${licenses} PARENT_SCOPE)

# It is loaded by its name, so it lies beside the command. Linking it only tells a program where that is.
add_library(colwire_parquet SHARED library.cpp readers.cpp stores.cpp writers.cpp)
add_library(colwire::parquet ALIAS colwire_parquet)
colwire_configure(colwire_parquet)
target_include_directories(colwire_parquet PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_include_directories(colwire_parquet SYSTEM PRIVATE "${pyarrow}/include")
target_link_libraries(colwire_parquet PRIVATE ${linked})
target_compile_options(colwire_parquet PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)  # The work is all Arrow's.
set_target_properties(colwire_parquet PROPERTIES
  EXPORT_NAME parquet
  VERSION ${PROJECT_VERSION}
  SOVERSION ${colwire_soversion}
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  INSTALL_RPATH "$ORIGIN/colwire")
