"""Reports, opened offline from their files in headless Chromium."""

import pytest

MODEL = "(name) => Bokeh.documents.map((each) => each.get_model_by_name(name)).find(Boolean)"
KINDS = [
    "located",
    "dates",
    "scores",
    "two sources",
    "plan",
    "threshold",
    "placement",
    "checks",
    "sweep",
    "evaluation",
]


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report. Any complaint, dialog or request fails the test at its end."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1280, "height": 1400}), []
    path = tmp_path / "report.html"

    def note_request(request):
        if request.url != path.as_uri() and not request.url.startswith(("data:", "blob:")):
            faults.append(request.url)

    def opened(result):
        result.report(path)
        page = context.new_page()
        page.on("console", lambda said: said.type in ("error", "warning") and faults.append(said.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", note_request)
        page.goto(path.as_uri())
        page.wait_for_function(
            "() => Bokeh.documents.every((each) => each.is_idle) && document.body.className"
        )
        return page

    yield opened
    context.close()
    assert faults == []


def column(page, source, name):
    return page.evaluate(f"([source, name]) => [...({MODEL})(source).data[name]]", [source, name])


def point_at(page, label):
    """Move the mouse to a node, wherever panning and zooming have put it."""
    script = f"""(label) => {{
        const {{data}} = ({MODEL})("nodes"), node = data.label.indexOf(label)
        const view = Bokeh.index.find_one(({MODEL})("network")), corner = view.el.getBoundingClientRect()
        return [corner.x + view.frame.x_scale.compute(data.x[node]),
                corner.y + view.frame.y_scale.compute(data.y[node])]
    }}"""
    page.mouse.move(*page.evaluate(script, label), steps=2)


@pytest.mark.parametrize("kind", KINDS)
def test_every_report_draws_all_its_figures_and_keeps_labels_as_text(opened, results, kind):
    page = opened(results[kind])
    assert page.locator("h1").inner_text() == results[kind].summary()[0]
    figures = page.locator(".figures > div").all()
    assert figures
    for figure in figures:
        assert figure.locator("canvas").count()
        assert figure.bounding_box()["height"] > 150
    assert page.locator("img, #loose, mjx-container").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_search_finds_each_awkward_label(opened, results, awkward):
    page = opened(results["located"])
    box = page.get_by_placeholder("Find a node")
    for label in awkward:
        box.fill(label)
        page.get_by_text(f"{label}: Probability as the source").wait_for()
        assert len(column(page, "matches", "x")) == 1
    box.fill("SAO ")
    page.get_by_text(f"{awkward[5]}: Probability").wait_for()
    box.fill("n4")
    assert len(column(page, "matches", "x")) == 6
    box.fill("nowhere")
    page.get_by_text("No node in the picture has that label.").wait_for()
    assert column(page, "matches", "x") == []
    assert page.locator("img, #loose").count() == 0


def test_hover_describes_each_awkward_label(opened, results, awkward):
    page = opened(results["located"])
    for label in awkward:
        point_at(page, label)
        tip = page.locator(".bk-tooltip-content", has_text=label)
        tip.wait_for()
        assert tip.locator("b").inner_text() == label
        assert "Probability as the source" in tip.inner_text()
    assert "Monitor, reached" in tip.inner_text()
    assert page.locator("img, #loose").count() == 0


def test_zooming_names_other_nodes_and_search_brings_a_node_into_view(opened, large):
    page = opened(large)
    assert "of 40,000" in page.locator(".caption").first.inner_text()
    before = column(page, "labels", "text")
    assert before[0].startswith(large.best[:20])
    labels = column(page, "nodes", "label")
    point_at(page, labels[0])
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -400)
    page.keyboard.up("Control")
    page.wait_for_function(f"() => ({MODEL})('network').x_range.span < 300")
    assert set(column(page, "labels", "text")) - set(before)
    page.get_by_placeholder("Find a node").fill(labels[-1])
    [x] = column(page, "matches", "x")
    start, end = page.evaluate(f"() => ['start', 'end'].map((key) => ({MODEL})('network').x_range[key])")
    assert start < x < end


def test_long_tables_unfold_and_print_leaves_out_the_controls(opened, large):
    page = opened(large)
    rows = page.locator("table").first.locator("tbody tr:visible")
    assert rows.count() == 10
    page.locator("summary").first.click()
    assert rows.count() == 300
    page.emulate_media(media="print")
    assert not page.get_by_placeholder("Find a node").is_visible()
    assert page.locator("canvas").first.is_visible()
