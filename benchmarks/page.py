"""What a keystroke costs the page with 24 photos on it, and with many. It needs Chromium and Playwright."""

import io
import re
import shutil
import subprocess
import sys

from PIL import Image
from playwright.sync_api import FilePayload, Locator, Page, expect, sync_playwright

from benchmarks.measuring import arguments, finish

ARTICLE = "Ann Lee opened the new bridge in Elmford on Monday. " * 100
FEW = 24
TYPED = " and then some more words"


def photo(number: int) -> FilePayload:
    file = io.BytesIO()
    Image.effect_noise((120, 80), 60).resize((1200, 800)).convert("RGB").save(file, "JPEG")
    return {"name": f"{number}.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()}


def keystroke_ms(page: Page, field: Locator) -> float:
    """The CPU time of the page's main thread, with its layout and storage, for each key."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    field.click()
    before = busy()
    page.keyboard.type(TYPED, delay=50)
    return 1000 * (busy() - before) / len(TYPED)


def measured(page: Page, first: int, last: int) -> dict[str, float]:
    """Adds photos, captions them all, and types."""
    page.get_by_label("Article").fill(ARTICLE)
    page.locator("#photo-files").set_input_files([photo(number) for number in range(first, last)])
    expect(page.get_by_role("status")).to_contain_text(f"{last} photos on the page")
    page.get_by_role("button", name="Write captions").click()
    expect(page.get_by_role("status")).to_contain_text(f"written for {last} of")
    fields = {"caption": page.get_by_label("Caption", exact=True), "story": page.get_by_label("Article")}
    return {f"{name}_ms_at_{last}": keystroke_ms(page, field) for name, field in fields.items()}


def main() -> None:
    options = arguments(__doc__, model="models/rules", photos=200)
    command = [sys.executable, "-m", "newscap", "serve", "--model", options.model, "--port", "0"]
    expect.set_options(timeout=1_800_000)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            address = next(found[0] for line in server.stderr or [] if (found := re.search(r"http://\S+", line)))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
            page = browser.new_page()
            page.goto(address)
            finish("cpu", **measured(page, 0, FEW), **measured(page, FEW, options.photos))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
