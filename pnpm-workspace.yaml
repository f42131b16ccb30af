packages:
  - packages/*
onlyBuiltDependencies:
  - esbuild
  - koffi
