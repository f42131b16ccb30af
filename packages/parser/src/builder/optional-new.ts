/** Lets a class be called as a plain function too. */
export function withOptionalNew<Class extends new (...parameters: never[]) => object>(
  type: Class,
): Class & ((...parameters: ConstructorParameters<Class>) => InstanceType<Class>) {
  return new Proxy(type, { apply: (_, _receiver, parameters) => Reflect.construct(type, parameters) }) as never;
}
