// Name as many nodes as fit without overlap, the most important first. Zooming in makes room for more.
const {x, y, name, radius} = nodes.data
const [width, height] = [plot.frame_width, plot.frame_height]
const [left, bottom] = [plot.x_range.start, plot.y_range.start]
const [xStep, yStep] = [(plot.x_range.end - left) / width, (plot.y_range.end - bottom) / height]
const inside = (a) => a.x >= a.wide && a.x + a.wide <= width && a.y >= a.high && a.y + a.high <= height
const meet = (a, b) => Math.abs(a.x - b.x) < a.wide + b.wide && Math.abs(a.y - b.y) < a.high + b.high
const mark = (node) => (
  {x: (x[node] - left) / xStep, y: (y[node] - bottom) / yStep, wide: radius[node], high: radius[node]}
)
const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]]
const CORNERS = [[1, 1], [-1, 1], [1, -1], [-1, -1]]
const LEADING = 8 // These first nodes may be named from afar, with a line.
const FEW = 70 // With no more than these in view, plain nodes are named too.
const SPARSE = 400 // With no more than these, a name goes where it hides the fewest plain nodes.
const TOOLBAR = {x: width - 70, y: height - 15, wide: 70, high: 15}

const visible = [...name.keys()].filter((node) => inside(mark(node)))
const taken = [TOOLBAR, ...visible.filter((node) => node < marked).map(mark)]
const named = visible.filter((node) => node < marked || visible.length <= FEW).slice(0, 300)
const plain = visible.length <= SPARSE ? visible.filter((node) => node >= marked).map(mark) : []
const hidden = (box) => plain.filter((other) => meet(box, other)).length
const pen = document.createElement("canvas").getContext("2d")
pen.font = font

const placed = {x: [], y: [], text: [], colour: [], x0: [], y0: [], x1: [], y1: []}
for (const node of named) {
  const [at, wide, high] = [mark(node), pen.measureText(name[node]).width / 2 + 2, 8]
  const spot = ([i, j], gap) => (
    {x: at.x + i * (at.wide + gap + wide), y: at.y + j * (at.high + gap + high), wide, high, i, j, gap}
  )
  const spots = SIDES.map((side) => spot(side, 1)).sort((a, b) => hidden(a) - hidden(b))
  for (const gap of node == 0 ? [10, 22] : node < LEADING ? [10, 22, 36] : []) {
    spots.push(...[...CORNERS, ...SIDES].map((way) => spot(way, gap)))
  }
  const free = spots.find((box) => inside(box) && !taken.some((other) => meet(box, other)))
  const box = free ?? (node == 0 ? spots.find(inside) : undefined)
  if (box === undefined) continue
  taken.push(box)
  const [x1, y1] = box.gap > 1 ? [box.x - box.i * wide, box.y - box.j * high] : [NaN, NaN]
  const entry = {
    x: left + xStep * box.x, y: bottom + yStep * box.y, text: name[node],
    colour: colours[node < marked ? 0 : 1],
    x0: x[node], y0: y[node], x1: left + xStep * x1, y1: bottom + yStep * y1,
  }
  for (const column in entry) placed[column].push(entry[column])
  if (placed.text.length == most && visible.length > FEW) break
}
labels.data = placed
