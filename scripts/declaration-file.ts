/** One top-level statement of a declaration file. An import or export of several names counts as one for each. */
export interface Statement {
  readonly text: string;
  /** What it declares, imports or exports; "*" for `export *`. */
  readonly name: string;
  readonly isExported: boolean;
  /** For an import or a re-export: the module, and the name there, which is "*" for all. */
  readonly link?: { readonly specifier: string; readonly name: string };
}

const STATEMENT_START = /(?<!\*\/\n)^(?=\/\*\*|import |export |declare |type |interface )/m;
const DECLARATION = /^(export )?(?:declare )?(?:abstract )?(?:class|const|enum|function|interface|let|type) ([\w$]+)/m;
const NAME_LIST = /^(import|export)( type)? \{([^}]*)\}(?: from "([^"]+)")?;/m;
const STAR = /^(import|export)(?: type)? \*(?: as ([\w$]+))? from "([^"]+)";/m;

/** Relies on how tsc lays declarations out: only a top-level statement starts in the first column. */
export function splitDeclarations(text: string): Statement[] {
  return text.split(STATEMENT_START).flatMap((statement): Statement[] => {
    const declaration = DECLARATION.exec(statement);
    if (declaration) return [{ text: statement, name: declaration[2], isExported: declaration[1] !== undefined }];

    const star = STAR.exec(statement);
    if (star) {
      const [line, keyword, name = "*", specifier] = star;
      return [{ text: `${line}\n`, name, isExported: keyword === "export", link: { specifier, name: "*" } }];
    }

    const [, keyword, typeOnly = "", list = "", specifier] = NAME_LIST.exec(statement) ?? [];
    const items = list.split(",").map((item) => item.trim());
    return items.filter(Boolean).map((item) => {
      const [original, name = original] = item.replace(/^type /, "").split(" as ");
      return {
        text: `${keyword}${typeOnly} { ${item} }${specifier ? ` from "${specifier}"` : ""};\n`,
        name,
        isExported: keyword === "export",
        link: specifier ? { specifier, name: original } : undefined,
      };
    });
  });
}
