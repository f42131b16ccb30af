import type { IToken } from "chevrotain";
import type { CommentNode, FunctionNode, Statement } from "./tree.ts";

/**
 * Weaves comments and blank lines into the tree. A comment in a parameter list stays with the parameter before it;
 * one inside any other statement moves to just above that statement.
 */
export class CommentWeaver {
  private next = 0;

  constructor(
    private readonly text: string,
    private readonly comments: readonly IToken[],
  ) {}

  /** Rewrites `statements` in place; they lie between the offsets `start` and `end`. */
  weave(statements: Statement[], start: number, end: number): void {
    const originals = statements.splice(0);
    let reached = start;
    const append = (statement: Statement): void => {
      const lineEnds = this.lineEndsBetween(reached, statement.start);
      if (lineEnds > 1 && statements.length > 0) statements.push({ kind: "blank", start: reached, end: reached });
      const trailing = lineEnds === 0 && reached > 0 && !this.endsLine(statements.at(-1));
      statements.push(statement.kind === "comment" ? { ...statement, trailing } : statement);
      reached = statement.end;
    };
    for (const statement of originals) {
      this.takeBefore(statement.start).forEach(append);
      append(statement);
      const inside = this.weaveInto(statement);
      if (inside.length === 0) continue;
      statements.pop();
      for (const comment of inside) statements.push(comment);
      statements.push(statement);
    }
    this.takeBefore(end).forEach(append);
  }

  /** Returns the comments for which the statement has no place. */
  private weaveInto(statement: Statement): CommentNode[] {
    const hasBody = statement.kind === "function" || statement.kind === "section";
    const body = statement.kind === "block" ? statement : hasBody ? statement.body : undefined;
    const inParameters = statement.kind === "function" ? this.weaveParameters(statement) : [];
    const homeless = inParameters.concat(this.takeBefore(body?.start ?? statement.end));
    if (body) this.weave(body.statements, body.start + 1, body.end);
    return homeless;
  }

  private weaveParameters({ parameters = [], signatureEnd }: FunctionNode): CommentNode[] {
    const homeless = this.takeBefore(parameters[0]?.start ?? 0);
    parameters.forEach((parameter, index) => {
      const comments = this.takeBefore(parameters[index + 1]?.start ?? signatureEnd);
      if (comments.length === 0) return;
      const trailing = this.lineEndsBetween(parameter.end, comments[0].start) === 0;
      parameter.comments = [{ ...comments[0], trailing }, ...comments.slice(1)];
    });
    return homeless;
  }

  private takeBefore(offset: number): CommentNode[] {
    const taken: CommentNode[] = [];
    while (this.next < this.comments.length && this.comments[this.next].startOffset < offset) {
      const { image, startOffset: start } = this.comments[this.next++];
      taken.push({ kind: "comment", start, end: start + image.length, text: image.trimEnd(), trailing: false });
    }
    return taken;
  }

  private endsLine(statement: Statement | undefined): boolean {
    return statement?.kind === "verbatim";
  }

  private lineEndsBetween(start: number, end: number): number {
    let count = 0;
    for (let offset = start; offset < end && count < 2; offset++) {
      if (this.text[offset] === "\n") count++;
    }
    return count;
  }
}
