target_sources(colwire_core PRIVATE budget.cpp buffer.cpp bytes.cpp error.cpp fail.cpp input.cpp magnitude.cpp pool.cpp
  scalar_text.cpp time_zone.cpp unescape.cpp workers.cpp)
