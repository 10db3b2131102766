# What each library links, and how to find it. Everything comes from the system: the build downloads nothing.
# This file is installed too, because whoever links a static colwire must find the same libraries.

# Its CMake targets, the same by their names for pkg-config, and by their Debian packages.
set(colwire_core_links
  Threads::Threads fmt::fmt hwy::hwy colwire_cctz
  PkgConfig::colwire_isal PkgConfig::colwire_lz4 PkgConfig::colwire_zstd PkgConfig::colwire_re2)
set(colwire_core_modules fmt libhwy libisal liblz4 libzstd re2)
set(colwire_core_flags -lcctz -pthread)
set(colwire_core_debs libfmt-dev libhwy-dev libisal-dev libcctz-dev liblz4-dev libzstd-dev libre2-dev)

set(colwire_formats_links Threads::Threads fmt::fmt PkgConfig::colwire_utf8proc)
set(colwire_formats_modules libutf8proc)
set(colwire_formats_flags -ldl)
set(colwire_formats_debs libutf8proc-dev)

set(colwire_client_links Threads::Threads fmt::fmt OpenSSL::SSL OpenSSL::Crypto CURL::libcurl)
set(colwire_client_modules openssl libcurl)
set(colwire_client_debs libssl-dev "libcurl4-openssl-dev | libcurl-dev")

# A project that has one of these targets already, from its own sources perhaps, keeps it.
macro(colwire_find_target target)
  if(NOT TARGET ${target})
    find_package(${ARGN})
  endif()
endmacro()

# `mode` is REQUIRED or QUIET. Names start with colwire_, because pkg_check_modules puts its results in the cache.
function(colwire_find_dependencies library mode)
  find_package(PkgConfig ${mode})
  if(NOT PKG_CONFIG_FOUND)
    return()
  elseif(library STREQUAL "core")
    colwire_find_target(Threads::Threads Threads ${mode})
    colwire_find_target(fmt::fmt fmt 8 ${mode})
    colwire_find_target(hwy::hwy hwy ${mode})
    pkg_check_modules(colwire_isal ${mode} IMPORTED_TARGET libisal)
    pkg_check_modules(colwire_lz4 ${mode} IMPORTED_TARGET liblz4)
    pkg_check_modules(colwire_zstd ${mode} IMPORTED_TARGET libzstd)
    pkg_check_modules(colwire_re2 ${mode} IMPORTED_TARGET re2)

    # Debian's cctz has neither a CMake package nor a pkg-config file.
    find_library(COLWIRE_CCTZ_LIBRARY cctz)
    find_path(COLWIRE_CCTZ_INCLUDE_DIR cctz/time_zone.h)
    if(NOT COLWIRE_CCTZ_LIBRARY OR NOT COLWIRE_CCTZ_INCLUDE_DIR)
      if(mode STREQUAL "REQUIRED")
        message(FATAL_ERROR "Could not find cctz: install it, or set COLWIRE_CCTZ_LIBRARY and COLWIRE_CCTZ_INCLUDE_DIR")
      endif()
    elseif(NOT TARGET colwire_cctz)
      add_library(colwire_cctz UNKNOWN IMPORTED)
      set_target_properties(colwire_cctz PROPERTIES
        IMPORTED_LOCATION "${COLWIRE_CCTZ_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${COLWIRE_CCTZ_INCLUDE_DIR}")
    endif()
  elseif(library STREQUAL "formats")
    pkg_check_modules(colwire_utf8proc ${mode} IMPORTED_TARGET libutf8proc)
  elseif(library STREQUAL "client")
    colwire_find_target(OpenSSL::SSL OpenSSL ${mode})
    colwire_find_target(CURL::libcurl CURL ${mode})
  endif()
endfunction()
