#pragma once

#include "harness.hpp"

// Each target says whether the input was read to its end or refused, and throws a `Finding` for a broken promise.

namespace colwire::fuzz {

bool type_strings(Case input);
bool binary_types(Case input);
bool blocks(Case input);
bool frames(Case input);
bool framings(Case input);
bool tcp_packets(Case input);
bool text_formats(Case input);
bool arrow_arrays(Case input);
bool gateway_requests(Case input);

struct Target {
  std::string_view name;
  bool (*run)(Case input);
};

inline constexpr std::array targets{Target{"type_strings", type_strings},
                                    Target{"binary_types", binary_types},
                                    Target{"blocks", blocks},
                                    Target{"frames", frames},
                                    Target{"framings", framings},
                                    Target{"tcp_packets", tcp_packets},
                                    Target{"text_formats", text_formats},
                                    Target{"arrow_arrays", arrow_arrays},
                                    Target{"gateway_requests", gateway_requests}};

}  // namespace colwire::fuzz
