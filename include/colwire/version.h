#pragma once

// The version of these headers. The build and the Python package take theirs from here.

#define COLWIRE_VERSION_MAJOR 0
#define COLWIRE_VERSION_MINOR 2
#define COLWIRE_VERSION_PATCH 0

/// For `#if`: 200 is 0.2.0, and 10203 would be 1.2.3.
#define COLWIRE_VERSION_NUMBER (COLWIRE_VERSION_MAJOR * 10000 + COLWIRE_VERSION_MINOR * 100 + COLWIRE_VERSION_PATCH)

/// A string literal, such as "0.2.0".
#define COLWIRE_VERSION COLWIRE_DETAIL_DOTTED(COLWIRE_VERSION_MAJOR, COLWIRE_VERSION_MINOR, COLWIRE_VERSION_PATCH)

// In two steps, so that the arguments are expanded before they are quoted.
#define COLWIRE_DETAIL_DOTTED(x, y, z) COLWIRE_DETAIL_QUOTED(x, y, z)
#define COLWIRE_DETAIL_QUOTED(x, y, z) #x "." #y "." #z
