target_sources(colwire_client PRIVATE insert.cpp plan.cpp statements.cpp)
