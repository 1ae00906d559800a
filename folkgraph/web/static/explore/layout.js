// A force layout with no randomness, so that one URL always gives one picture.

export const LABEL_HEIGHT = 16;
const STEPS = 600;
const GOLDEN_ANGLE = 2.39996;

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function eachPair(nodes, visit) {
  nodes.forEach((a, position) => nodes.slice(position + 1).forEach((b) => visit(a, b)));
}

/** Move two nodes away from each other. */
function push(a, b, x, y) {
  a.x -= x;
  a.y -= y;
  b.x += x;
  b.y += y;
}

/** Give each node an `x` and a `y`. Nodes have a `radius`, and a `halfWidth` that includes the label below. */
export function arrange(nodes, edges, width, height) {
  settle(nodes, edges);
  stretch(nodes, "x", 50, width - 50);
  stretch(nodes, "y", 20, height - 32);
  for (let step = 0; step < STEPS; step++) {
    eachPair(nodes, separate);
    for (const node of nodes) {
      node.x = clamp(node.x, node.halfWidth, width - node.halfWidth);
      node.y = clamp(node.y, node.radius + 5, height - node.radius - LABEL_HEIGHT - 5);
    }
  }
}

function settle(nodes, edges) {
  nodes.forEach((node, position) => {
    node.x = Math.sqrt(position + 0.5) * Math.cos(position * GOLDEN_ANGLE);
    node.y = Math.sqrt(position + 0.5) * Math.sin(position * GOLDEN_ANGLE);
  });
  for (let step = 0; step < STEPS; step++) {
    const heat = 0.15 * (1 - step / STEPS);
    // Repulsion starts weak, so that a node can pass others on its way to its neighbours.
    const repulsion = Math.min(1, ((2 * step) / STEPS) ** 3);
    eachPair(nodes, (a, b) => {
      const [x, y] = [b.x - a.x, b.y - a.y];
      const force = (heat * repulsion * (a.seed || b.seed ? 2 : 1)) / (x * x + y * y + 0.05);
      push(a, b, x * force, y * force);
    });
    for (const { ends: [a, b], strength } of edges) {
      const pull = heat * (0.3 + 0.4 * strength);
      push(a, b, (a.x - b.x) * pull, (a.y - b.y) * pull);
    }
    for (const node of nodes) {
      const gravity = 1 - heat * (node.seed ? 1.5 : 0.6);
      node.x *= gravity;
      node.y *= gravity;
    }
  }
}

function stretch(nodes, axis, from, to) {
  const values = nodes.map((node) => node[axis]);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  for (const node of nodes) node[axis] = from + (to - from) * (high > low ? (node[axis] - low) / (high - low) : 0.5);
}

function separate(a, b) {
  const [x, y] = [b.x - a.x, b.y - a.y];
  const across = a.halfWidth + b.halfWidth - Math.abs(x);
  const down = a.radius + b.radius + LABEL_HEIGHT + 6 - Math.abs(y);
  if (across <= 0 || down <= 0) return;
  if (across < down) push(a, b, ((Math.sign(x) || 1) * across) / 2, 0);
  else push(a, b, (Math.sign(x) || 1) * 0.3, ((Math.sign(y) || 1) * down) / 2);
}
