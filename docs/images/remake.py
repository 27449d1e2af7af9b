"""Remake report.png from the demo: ``python docs/images/remake.py``. It needs Chromium and Playwright."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from backtrail.demo import tell_story

WIDTH, SHARPNESS = 1010, 1.5
ONLY_THE_TOP = """
    body { margin: 20px auto 8px; }
    section { margin-top: 18px; }
    .answer ~ .answer ~ .answer, .notes, h2, .caption, section ~ section, footer { display: none; }
"""

with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
    story = tell_story(Path(folder))
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 600}, device_scale_factor=SHARPNESS)
    page.goto((story.folder / "report.html").as_uri())
    page.add_style_tag(content=ONLY_THE_TOP)
    page.wait_for_selector("body.ready")
    page.wait_for_timeout(1000)
    picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")

picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(Path(__file__).with_name("report.png"), optimize=True)
