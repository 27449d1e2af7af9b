// Ring the nodes whose labels hold the text, and describe the best match.
const {x, y, label, about} = nodes.data
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim()
const wanted = plain(cb_obj.value_input)
const partial = wanted ? [...label.keys()].filter((node) => plain(label[node]).includes(wanted)) : []
const exact = partial.filter((node) => plain(label[node]) == wanted)
const matches = exact.length ? exact : partial

rings.data = {x: matches.map((node) => x[node]), y: matches.map((node) => y[node])}
if (matches.length) {
  const [best] = matches
  const others = matches.length > 1 ? ` (and ${matches.length - 1} more)` : ""
  status.text = `${label[best]}${others}: ${about[best].replaceAll("\n", " · ")}`
  for (const [range, place] of [[plot.x_range, x[best]], [plot.y_range, y[best]]]) {
    const half = (range.end - range.start) / 2
    if (place < range.start || place > range.end) range.setv({start: place - half, end: place + half})
  }
} else {
  status.text = wanted ? "No node in the picture has that label." : hint
}
