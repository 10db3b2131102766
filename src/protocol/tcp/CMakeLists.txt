target_sources(colwire_core PRIVATE client_packets.cpp conversation.cpp event_blocks.cpp server_packets.cpp)
