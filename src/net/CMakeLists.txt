target_sources(colwire_client PRIVATE address.cpp bell.cpp lookup.cpp socket.cpp tls.cpp)
