"""Downloads, verified and cached. Nothing else in the package touches the network."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin

from fslab.data.io.readers.base import MAX_BYTES
from fslab.errors import InputError, public, require, require_count
from fslab.paths import cache_folder

#: Seconds to wait for a connection, and then for each piece of the answer.
TIMEOUTS = (5.0, 20.0)
_MAX_DESCRIPTION_BYTES = 2**24
_CACHE = "downloads"


def is_url(source: object) -> bool:
    return isinstance(source, str) and bool(re.match(r"[A-Za-z][\w+.-]+://", source))


def digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        hasher = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return hasher.hexdigest()


def download(url: str, checksum: str, algorithm: str = "sha256") -> Path:
    """The cached copy of the file with that checksum, fetched if it is absent or damaged."""
    checksum, length = str(checksum).lower(), 2 * hashlib.new(algorithm).digest_size
    require(
        re.fullmatch(f"[0-9a-f]{{{length}}}", checksum),
        f"The {algorithm} of {public(url)} must be {length} hexadecimal digits.",
    )
    path = cache_folder(_CACHE) / checksum
    if not path.is_file() or digest(path, algorithm) != checksum:
        _save(url, path, MAX_BYTES, (algorithm, checksum))
    return path


def fetch_openml(dataset_id: int, server: str) -> tuple[dict[str, Any], Path]:
    """OpenML's description of a dataset, and its file.

    An id names one version, so the description is cached, but only while it leads to the file.
    """
    require_count("The OpenML id", dataset_id)
    url = f"{server.rstrip('/')}/api/v1/json/data/{dataset_id}"
    path = cache_folder(_CACHE) / f"{hashlib.sha256(public(url).encode()).hexdigest()}.json"
    if path.is_file():
        with suppress(InputError):
            return _follow(path, url)
    _save(url, path, _MAX_DESCRIPTION_BYTES)
    return _follow(path, url)


def _follow(description: Path, url: str) -> tuple[dict[str, Any], Path]:
    try:
        about = json.loads(description.read_bytes())["data_set_description"]
        about["url"] = urljoin(url, about["url"])
        return about, download(about["url"], about["md5_checksum"], "md5")
    except (ValueError, KeyError, TypeError) as error:
        description.unlink(missing_ok=True)
        if isinstance(error, InputError):
            raise
        raise InputError(f"{public(url)} does not describe an OpenML dataset.") from None


def _explanation(response: Any) -> str:
    """The reason that OpenML gives in a reply with the status 412."""
    if response.status_code == 412:
        with suppress(ValueError, KeyError, TypeError, StopIteration):
            error = json.loads(next(response.iter_content(2**14)))["error"]
            return f": {str(error['message'])[:200]!r}"
    return ""


def _save(url: str, path: Path, limit: int, expected: tuple[str, str] | None = None) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder) / "partial"
            with partial.open("wb") as file:
                file.writelines(_blocks(url, limit))
            if expected and (found := digest(partial, expected[0])) != expected[1]:
                raise InputError(f"{public(url)} has the {expected[0]} {found}, not {expected[1]}.")
            partial.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write to the cache {path.parent}: {error.strerror}.") from None


def _blocks(url: str, limit: int) -> Iterator[bytes]:
    import requests

    failure = f"Cannot download {public(url)}:"
    too_large = f"{failure} it is over the limit of {limit:,} bytes."
    require(re.match("https?://", url, re.I), f"{failure} only http and https are supported.")
    try:
        with requests.get(url, stream=True, timeout=TIMEOUTS) as response:
            if not response.ok:
                answer = f"{response.status_code}{_explanation(response)}"
                raise InputError(f"{failure} the server answered {answer}.")
            require(int(response.headers.get("Content-Length", 0)) <= limit, too_large)
            size = 0
            for block in response.iter_content(2**20):
                size += len(block)
                require(size <= limit, too_large)
                yield block
    except InputError:
        raise
    except (requests.RequestException, ValueError) as error:
        # The library's own message quotes the URL, secrets and all.
        raise InputError(f"{failure} {type(error).__name__}.") from None
