target_sources(colwire_core PRIVATE aggregate.cpp block_info.cpp block_reader.cpp codec.cpp composite.cpp decoder.cpp
  detached.cpp diagnosis.cpp dynamic.cpp encoder.cpp fixed.cpp for_revision.cpp indexes.cpp json.cpp kind_choice.cpp
  kinds.cpp low_cardinality.cpp qbit.cpp replicated.cpp shared_values.cpp sparse.cpp string.cpp variant.cpp
  wire_type.cpp)
