#!/usr/bin/env python3
"""Run fuzz targets, one after another, on what earlier runs left in build-fuzz/corpus.

An input that fails is saved as build-fuzz/findings/TARGET-*. `build-fuzz/fuzz/colwire_fuzzer --target=TARGET FILE`
runs it again. Once it is fixed, keep it as fuzz/findings/TARGET-WHAT, which `make test` replays.
"""

import argparse
import gzip
import hashlib
import io
import subprocess
import sys
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
BUILD = FUZZ.parent / "build-fuzz"
TARGETS = sorted(path.stem for path in FUZZ.glob("seeds/*.gz"))
DICTIONARIES = {
    "blocks": "types",
    "framings": "framings",
    "gateway_requests": "gateway_requests",
    "tcp_packets": "types",
    "text_formats": "text",
    "type_strings": "types",
}


def unpack_seeds(target: str, corpus: Path) -> None:
    """Each follows its size, of four bytes."""
    seeds = io.BytesIO(gzip.decompress((FUZZ / "seeds" / f"{target}.gz").read_bytes()))
    while size := seeds.read(4):
        seed = seeds.read(int.from_bytes(size, "little"))
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def finds_nothing(target: str, seconds: int) -> bool:
    corpus, findings = BUILD / "corpus" / target, BUILD / "findings"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    unpack_seeds(target, corpus)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={findings}/{target}-", "-print_final_stats=1"]
    options += ["-max_len=4096", "-timeout=25", "-rss_limit_mb=2048", "-malloc_limit_mb=256"]
    options.append("-entropic=0")  # In clang 14, its bookkeeping takes three quarters of the time on a new corpus.
    if target in DICTIONARIES:
        options.append(f"-dict={FUZZ}/dictionaries/{DICTIONARIES[target]}.dict")
    return subprocess.call([BUILD / "fuzz" / "colwire_fuzzer", f"--target={target}", *options, corpus]) == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=int, default=60, help="for each target (60)")
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)} (all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(unknown)}")
    failed = [target for target in arguments.targets or TARGETS if not finds_nothing(target, arguments.seconds)]
    sys.exit(f"{', '.join(failed)} failed: see {BUILD / 'findings'}" if failed else 0)


if __name__ == "__main__":
    main()
