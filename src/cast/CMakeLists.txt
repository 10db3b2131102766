target_sources(colwire_core PRIVATE
  block_builder.cpp cast.cpp composites.cpp counts.cpp identifiers.cpp misfit.cpp numbers.cpp objects.cpp rules.cpp
  slot.cpp texts.cpp times.cpp values.cpp variants.cpp)
