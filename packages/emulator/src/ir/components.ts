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
export function stronglyConnectedComponents<Node>(start: Node, successorsOf: (node: Node) => Node[]): Node[][] {
  const components: Node[][] = [];
  const numbers = new Map<Node, number>();
  const stack: Node[] = [];
  const visits: Visit<Node>[] = [];
  const enter = (node: Node): void => {
    visits.push({ node, number: numbers.size, unexplored: successorsOf(node), lowest: numbers.size });
    numbers.set(node, numbers.size);
    stack.push(node);
  };

  enter(start);
  for (let visit = visits.at(-1); visit; visit = visits.at(-1)) {
    const next = visit.unexplored.pop();
    if (next !== undefined) {
      const number = numbers.get(next);
      if (number === undefined) enter(next);
      else visit.lowest = Math.min(visit.lowest, number);
      continue;
    }

    visits.pop();
    const parent = visits.at(-1);
    if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
    if (visit.lowest < visit.number) continue;
    const component = stack.splice(stack.lastIndexOf(visit.node));
    for (const node of component) numbers.set(node, Number.POSITIVE_INFINITY);
    components.push(component);
  }
  return components.reverse();
}
