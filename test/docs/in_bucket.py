"""Gives the page on S3 a real bucket, in MinIO on loopback."""

import os
from pathlib import Path

from buckets import KEY, SECRET, start_minio
from examples import check_examples


def check_in_bucket(page, server, data, tap):
    """The bucket has the sample folder "rides"."""
    programs = Path(os.environ.get("SF_S3_PROGRAMS", "/nonexistent"))
    if not (programs / "minio").exists():
        tap.check(True, f"{page.name} # SKIP MinIO is not installed; that takes micromamba")
        return
    minio = start_minio(programs, data.parent / "minio")
    try:
        minio.wait()
        for path in data.glob("rides/*/*"):
            minio.put(str(path.relative_to(data)), path.read_bytes())
        page.substitute(
            {
                "https://s3.example.org": f"http://127.0.0.1:{minio.port}",
                "YOUR_KEY": KEY,
                "YOUR_SECRET": SECRET,
            }
        )
        check_examples(page, server, data, tap)
    finally:
        minio.close()
