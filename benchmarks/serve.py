"""The server's peak memory with one large request, and with many at once. It needs Linux."""

import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
from PIL import Image

from benchmarks.measuring import arguments, finish

ARTICLE = "Ann Lee opened the new bridge in Elmford on Monday."


def large_jpeg() -> bytes:
    """6000 by 4000 pixels of noise, which makes a file as large as a camera's."""
    file = io.BytesIO()
    Image.merge("RGB", [Image.effect_noise((6000, 4000), 40) for _ in range(3)]).save(file, "JPEG", quality=95)
    return file.getvalue()


def peak_mb(process_id: int) -> int:
    """The most memory that the process has held so far."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) // 1024


def main() -> None:
    options = arguments(__doc__, model="models/multimodal", requests=20)
    photo = large_jpeg()
    command = [sys.executable, "-m", "newscap", "serve", "--model", options.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr or [] if (found := re.search(r"http://\S+", line)))

            def ask(_: int) -> None:
                with requests.Session() as session:
                    session.trust_env = False
                    answer = session.post(f"{address}/api/caption", {"article": ARTICLE}, files={"photo": photo})
                answer.raise_for_status()

            ask(0)
            one = peak_mb(server.pid)
            with ThreadPoolExecutor(options.requests) as pool:
                list(pool.map(ask, range(options.requests)))
            finish(photo_mb=len(photo) / 2**20, one_mb=one, all_at_once_mb=peak_mb(server.pid))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
