// ES modules get the CommonJS build, so that there is one copy of each class.
export * from './index.js'
