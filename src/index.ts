export { parse } from './stages/parse.js'
