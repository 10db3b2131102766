"""Where certificates and time zones are. A wheel's libraries know only the places of the system that built them."""

import importlib.util
import os
import ssl

from colwire import _core


def _in_package(package: str, name: str) -> str:
    """Without importing the package, which would take longer than importing colwire."""
    spec = importlib.util.find_spec(package)
    return os.path.join(os.path.dirname(spec.origin), name) if spec and spec.origin else ""


def locate_data() -> None:
    # The system's certificates come first: they include a company's own authorities.
    _core.set_default_ca_file(ssl.get_default_verify_paths().cafile or _in_package("certifi", "cacert.pem"))
    _core.set_spare_time_zones(_in_package("tzdata", "zoneinfo"))
