target_sources(colwire_core PRIVATE client_packets.cpp conversation.cpp event_blocks.cpp server_packets.cpp)

# The client announces the project's version.
set_source_files_properties(client_packets.cpp TARGET_DIRECTORY colwire_core PROPERTIES COMPILE_DEFINITIONS
  "COLWIRE_VERSION_MAJOR=${PROJECT_VERSION_MAJOR};COLWIRE_VERSION_MINOR=${PROJECT_VERSION_MINOR};COLWIRE_VERSION_PATCH=${PROJECT_VERSION_PATCH}")
