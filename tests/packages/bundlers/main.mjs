import { ask } from './ask.mjs'

ask().then(console.log)
