// Puts a thread's comments in reading order, and folds the calm ones.

const CONTEXT = 2; // ancestors that are shown with a comment
const MOST_SHOWN = 60;

// Depth first, and oldest first. No recursion: a chain may be thousands deep.
export function ordered(comments) {
  const nodes = new Map(comments.map(({ id }) => [id, { id, replies: [] }]));
  const roots = [];
  for (const { id, parent_id } of comments) {
    const node = nodes.get(id);
    node.parent = nodes.get(parent_id);
    (node.parent?.replies ?? roots).push(node);
  }
  const found = new Map();
  // The second list catches replies that form a loop, which only bad data has.
  for (const stack of [roots.reverse(), [...nodes.values()]]) {
    for (let node; (node = stack.pop());) {
      if (found.has(node.id)) continue;
      node.depth = found.has(node.parent?.id) ? node.parent.depth + 1 : 0;
      found.set(node.id, node);
      for (const reply of node.replies.toReversed()) stack.push(reply);
    }
  }
  return found;
}

// The ids of these comments, and of what they answer.
export function withContext(nodes, ids) {
  return ids.slice(0, MOST_SHOWN).flatMap((id) => {
    const chain = [];
    for (let node = nodes.get(id); node && chain.length <= CONTEXT; node = node.parent) chain.push(node.id);
    return chain;
  });
}

export const firstIds = (nodes) => [...nodes].slice(0, MOST_SHOWN).map((node) => node.id);

// Each shown node by itself, and each run of the others as one list.
export function folded(nodes, shown) {
  const rows = [];
  for (const node of nodes.values()) {
    if (shown.has(node.id)) rows.push(node);
    else if (Array.isArray(rows.at(-1))) rows.at(-1).push(node);
    else rows.push([node]);
  }
  return rows;
}
