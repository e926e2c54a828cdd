// Package spread answers where the pods of a Service or workload are, what spreads them, and what
// losing a zone or a node would do.
package spread
