export interface GraphNode {
  /** Dense within its graph. */
  readonly index: number;
}

interface Visit<Node> {
  readonly node: Node;
  readonly number: number;
  readonly unexplored: Node[];
  /** The lowest number that can be reached from here and is still on the stack. */
  lowest: number;
}

/**
 * The strongly connected components that `start` reaches, in topological order (Tarjan's algorithm, without
 * recursion). Each begins with the node at which it was entered. Where the order is free, earlier successors go first.
 */
export function stronglyConnectedComponents<Node extends GraphNode>(
  start: Node,
  successorsOf: (node: Node) => Node[],
): Node[][] {
  const components: Node[][] = [];
  const numbers: (number | undefined)[] = [];
  let count = 0;
  const stack: Node[] = [];
  const visits: Visit<Node>[] = [];
  const enter = (node: Node): void => {
    visits.push({ node, number: count, unexplored: successorsOf(node), lowest: count });
    numbers[node.index] = count++;
    stack.push(node);
  };

  enter(start);
  for (let visit = visits.at(-1); visit; visit = visits.at(-1)) {
    const next = visit.unexplored.pop();
    if (next !== undefined) {
      const number = numbers[next.index];
      if (number === undefined) enter(next);
      else visit.lowest = Math.min(visit.lowest, number);
      continue;
    }

    visits.pop();
    const parent = visits.at(-1);
    if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
    if (visit.lowest < visit.number) continue;
    const component = stack.splice(stack.lastIndexOf(visit.node));
    for (const { index } of component) numbers[index] = Number.POSITIVE_INFINITY;
    components.push(component);
  }
  return components.reverse();
}
