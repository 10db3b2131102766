target_sources(colwire_core PRIVATE budget.cpp buffer.cpp bytes.cpp error.cpp fail.cpp fork.cpp input.cpp
  input_run.cpp magnitude.cpp output.cpp pool.cpp scalar_text.cpp slabs.cpp time_zone.cpp unescape.cpp waiting.cpp
  workers.cpp)
