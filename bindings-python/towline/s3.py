"""A session store in an S3-compatible bucket. It needs the extra `s3`."""

from __future__ import annotations

import base64
import hashlib
import threading
import time
import uuid
from typing import TYPE_CHECKING, Any

from ._wire import invalid

try:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import ClientError
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("towline.s3 needs boto3: install towline[s3]", name=missing.name) from missing

if TYPE_CHECKING:
    from collections.abc import Sequence

    from types_boto3_s3 import S3Client

__all__ = ["S3Store"]

_DEFAULTS = Config(
    # Towline gives a call 60 seconds, in which there should be room for another try.
    connect_timeout=5,
    read_timeout=20,
    retries={"mode": "standard"},
    max_pool_connections=64,
    # Some servers keep the framing of a trailing checksum as part of the value. Towline checks its own hashes.
    request_checksum_calculation="when_required",
)
_PROBE = "conditional-write-probe"
_CONFLICT_PAUSES = (0.05, 0.2, 1.0, 3.0)


class S3Store:
    """Keeps sessions under `prefix` in a bucket, which must exist.

    `client` is a boto3 S3 client. Without one, `client_options` such as `endpoint_url` go to `boto3.client`.
    The first write checks that the server honours `If-None-Match`, and nothing is stored on one that does not.
    """

    def __init__(
        self, bucket: str, prefix: str = "", *, client: S3Client | None = None, **client_options: Any
    ) -> None:
        if not bucket or "://" in bucket:
            raise invalid("bucket", "expected a bucket's name. A server's address goes in `endpoint_url`")
        if client is not None and client_options:
            raise invalid(next(iter(client_options)), "cannot be combined with `client`")
        if client is None:
            config = _DEFAULTS.merge(client_options.pop("config", None) or Config())
            client = boto3.Session().client("s3", config=config, **client_options)
        self._client = client
        self._bucket = bucket
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        self._probing = threading.Lock()
        self._is_conditional = False

    def create(self, key: str, value: str, /) -> bool:
        """Stores the value and gives True, unless the key exists."""
        self._require_conditional_writes()
        return self._put_new(key, value)

    def read(self, key: str, /) -> str | None:
        """The key's value, if it exists."""
        try:
            found = self._client.get_object(Bucket=self._bucket, Key=self._prefix + key)
        except ClientError as error:
            if _code(error) == "NoSuchKey":
                return None
            raise
        return found["Body"].read().decode()

    def list(self, prefix: str, /) -> Sequence[str]:
        """Every key that starts with the prefix."""
        paginator = self._client.get_paginator("list_objects_v2")
        pages = paginator.paginate(Bucket=self._bucket, Prefix=self._prefix + prefix)
        return [item["Key"].removeprefix(self._prefix) for page in pages for item in page.get("Contents", ())]

    def delete(self, key: str, /) -> None:
        """Removes the key, if it exists."""
        self._client.delete_object(Bucket=self._bucket, Key=self._prefix + key)

    def _require_conditional_writes(self) -> None:
        with self._probing:
            if not self._is_conditional and self._put_new(_PROBE, "1") and self._put_new(_PROBE, "2"):
                raise invalid(
                    "session_store",
                    "this S3 server ignores `If-None-Match`, so one writer could overwrite another's turn",
                )
            self._is_conditional = True

    def _put_new(self, key: str, value: str) -> bool:
        name, writer, pauses = self._prefix + key, uuid.uuid4().hex, iter(_CONFLICT_PAUSES)
        body = value.encode()
        # A bucket with Object Lock refuses a write without a checksum. This one is a plain header.
        checksum = base64.b64encode(hashlib.md5(body, usedforsecurity=False).digest()).decode()
        was_repeated = False
        while True:
            try:
                self._client.put_object(
                    Bucket=self._bucket,
                    Key=name,
                    Body=body,
                    ContentMD5=checksum,
                    IfNoneMatch="*",
                    Metadata={"writer": writer},
                )
            except ClientError as error:
                was_repeated |= error.response.get("ResponseMetadata", {}).get("RetryAttempts", 0) > 0
                if _code(error) == "PreconditionFailed":
                    # A request whose answer was lost finds its own first try in the way.
                    return was_repeated and self._writer_of(name) == writer
                # A conflict means that another write is under way, which may yet fail.
                if _code(error) != "ConditionalRequestConflict" or (pause := next(pauses, None)) is None:
                    raise
                time.sleep(pause)
            else:
                return True

    def _writer_of(self, name: str) -> str | None:
        metadata = self._client.head_object(Bucket=self._bucket, Key=name)["Metadata"]
        return {field.lower(): value for field, value in metadata.items()}.get("writer")


def _code(error: ClientError) -> str | None:
    return error.response.get("Error", {}).get("Code")
