#include "client/digest.hpp"

#include <openssl/sha.h>

namespace colwire::client {

std::string digest_of(std::initializer_list<std::string_view> texts) {
  std::string joined;
  for (const std::string_view text : texts) joined.append(std::to_string(text.size())).append(" ").append(text);
  std::string digest(SHA256_DIGEST_LENGTH, 0);
  SHA256(reinterpret_cast<const unsigned char*>(joined.data()), joined.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

}  // namespace colwire::client
