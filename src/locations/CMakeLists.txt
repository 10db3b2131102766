target_sources(colwire_client PRIVATE
  files.cpp http_store.cpp joined_files.cpp local_store.cpp locations.cpp object_store.cpp partitions.cpp store.cpp)
