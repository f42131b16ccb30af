/** The folders in which a CUDA toolkit may be installed. The user's own choice replaces the usual places. */
export function toolkitFolders(): string[] {
  const { CUDA_HOME, CUDA_PATH, CONDA_PREFIX } = process.env;
  const chosen = [CUDA_HOME, CUDA_PATH].filter((folder): folder is string => Boolean(folder));
  return chosen.length > 0 ? chosen : [...(CONDA_PREFIX ? [CONDA_PREFIX] : []), "/usr/local/cuda", "/opt/cuda"];
}
