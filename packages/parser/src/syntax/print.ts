import { isListDirective } from "./tokens.ts";
import type * as tree from "./tree.ts";

const INDENT = "  ";
const LINE_WIDTH = 120;
const DELIMITERS = { parentheses: "()", braces: "{}", brackets: "[]", index: "[]", application: "()" } as const;

/** Writes a tree as PTX in one fixed style. Comments, single blank lines and the spelling of numbers are kept. */
export function printPtx(syntaxTree: tree.SyntaxTree): string {
  const lines: string[] = [];
  printStatements(syntaxTree.statements, "", lines);
  return lines.map((line) => `${line}\n`).join("");
}

function printStatements(statements: readonly tree.Statement[], indent: string, lines: string[]): void {
  for (const statement of statements) {
    switch (statement.kind) {
      case "blank":
        lines.push("");
        break;
      case "comment":
        printComment(statement, indent, lines);
        break;
      case "label":
        lines.push(`${indent.slice(INDENT.length)}${statement.name}:`);
        break;
      case "verbatim":
        lines.push(statement.text);
        break;
      case "block":
        printBlock(statement, indent, lines);
        break;
      case "section":
        lines.push(`${indent}.section .${statement.name}`);
        printBlock(statement.body, indent, lines);
        break;
      case "function":
        printFunction(statement, indent, lines);
        break;
      case "declaration":
        lines.push(`${indent}${printDeclaration(statement, indent)};`);
        break;
      default:
        lines.push(indent + printLine(statement));
    }
  }
}

function printComment(comment: tree.CommentNode, indent: string, lines: string[]): void {
  if (comment.trailing && lines.length > 0) lines[lines.length - 1] += ` ${comment.text}`;
  else lines.push(indent + comment.text);
}

function printBlock(block: tree.BlockNode, indent: string, lines: string[]): void {
  lines.push(`${indent}{`);
  printStatements(block.statements, indent + INDENT, lines);
  lines.push(`${indent}}`);
}

function printFunction(node: tree.FunctionNode, indent: string, lines: string[]): void {
  const words = node.qualifiers.filter((qualifier) => !qualifier.attributes).map(printQualifier);
  words.push(`.${node.keyword}`, ...node.qualifiers.filter((qualifier) => qualifier.attributes).map(printQualifier));
  if (node.results) words.push(`(${node.results.map((result) => printDeclaration(result, indent)).join(", ")})`);
  const head = `${indent}${words.join(" ")} ${node.name}`;
  const { parameters } = node;
  if (parameters?.length) {
    lines.push(`${head}(`);
    parameters.forEach((parameter, index) => {
      lines.push(indent + INDENT + printDeclaration(parameter, indent) + (index < parameters.length - 1 ? "," : ""));
      for (const comment of parameter.comments ?? []) printComment(comment, indent + INDENT, lines);
    });
    lines.push(`${indent})`);
  } else {
    lines.push(parameters ? `${head}()` : head);
  }
  printStatements(node.directives, indent, lines);
  if (node.body) printBlock(node.body, indent, lines);
  else lines[lines.length - 1] += ";";
}

function printLine(node: tree.InstructionNode | tree.DirectiveNode | tree.FileNode | tree.LocNode): string {
  switch (node.kind) {
    case "instruction": {
      const guard = node.guard ? `@${printExpression(node.guard)} ` : "";
      return `${guard}${[node.opcode, ...node.modifiers].join(".")} ${printList(node.operands)}`.trimEnd().concat(";");
    }
    case "directive":
      return `.${node.name} ${printList(node.values)}`.trimEnd() + (isListDirective(node.name) ? ";" : "");
    case "file":
      return [`.file ${node.index} "${node.path}"`, ...node.details.map(printExpression)].join(", ");
    case "loc": {
      const place = ({ file, line, column }: tree.SourceLocation): string => `${file} ${line} ${column}`;
      const { location, inlined } = node;
      if (!inlined) return `.loc ${place(location)}`;
      const name = printExpression(inlined.functionName);
      return `.loc ${place(location)}, function_name ${name}, inlined_at ${place(inlined.at)}`;
    }
  }
}

function printDeclaration(node: tree.DeclarationNode, indent: string): string {
  const declarators = node.declarators.map(({ name, count, dimensions, initializer }) => {
    const pattern = count ? `<${printExpression(count)}>` : "";
    const shape = dimensions.map((size) => `[${size ? printExpression(size) : ""}]`).join("");
    return name + pattern + shape + (initializer ? ` = ${printInitializer(initializer, indent)}` : "");
  });
  return `${node.qualifiers.map(printQualifier).join(" ")} ${declarators.join(", ")}`;
}

/** A long list is filled into lines. */
function printInitializer(node: tree.Expression, indent: string): string {
  const flat = printExpression(node);
  if (node.kind !== "braces" || flat.length <= LINE_WIDTH / 2) return flat;
  const rows: string[] = [];
  for (const element of node.elements.map(printExpression)) {
    const last = rows.length - 1;
    if (last >= 0 && rows[last].length + element.length + 3 <= LINE_WIDTH) rows[last] += `, ${element}`;
    else rows.push(indent + INDENT + element);
  }
  return `{\n${rows.join(",\n")}\n${indent}}`;
}

function printQualifier({ name, value, attributes }: tree.Qualifier): string {
  if (attributes) return `.${name}(${attributes.map((node) => `.${node.name}${printList(node.values)}`).join(", ")})`;
  if (!value) return `.${name}`;
  return name === "align" ? `.align ${printExpression(value)}` : `.${name}[${printExpression(value)}]`;
}

function printList(elements: readonly tree.Expression[]): string {
  return elements.map(printExpression).join(", ");
}

/** Parentheses are nodes of the tree, so none need to be added. */
export function printExpression(node: tree.Expression): string {
  switch (node.kind) {
    case "name":
      return node.suffix === undefined ? node.name : `${node.name}.${node.suffix}`;
    case "integer":
    case "float":
      return node.text;
    case "string":
      return `"${node.text}"`;
    case "unary":
      return node.operator + printExpression(node.operand);
    case "binary": {
      // Offsets and pairs are written tight, as compilers do.
      const space = node.operator === "+" || node.operator === "|" ? "" : " ";
      return [printExpression(node.left), node.operator, printExpression(node.right)].join(space);
    }
    case "conditional": {
      const [condition, whenTrue, whenFalse] = [node.condition, node.whenTrue, node.whenFalse].map(printExpression);
      return `${condition} ? ${whenTrue} : ${whenFalse}`;
    }
    case "member":
      return `${node.name} = ${printExpression(node.value)}`;
    case "index":
    case "application": {
      const [open, close] = DELIMITERS[node.kind];
      return printExpression(node.target) + open + printExpression(node.argument) + close;
    }
    default: {
      const [open, close] = DELIMITERS[node.kind];
      return open + printList(node.elements) + close + (node.suffix === undefined ? "" : `.${node.suffix}`);
    }
  }
}
