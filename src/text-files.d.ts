// Scripts that run on machines are kept as real files and bundled as text.
declare module "*.sh" {
  const text: string;
  export default text;
}
declare module "*.pl" {
  const text: string;
  export default text;
}
