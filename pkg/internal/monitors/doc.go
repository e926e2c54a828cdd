// Package monitors says what the Prometheus operator's ServiceMonitors and PodMonitors select.
//
// A ServiceMonitor selects Services by their own labels, and so reaches the pods behind them. A PodMonitor selects
// pods. Each may look in other namespaces than its own. A scrape is one way by which a monitor reads one port and
// path of one pod. Which Prometheus uses a monitor is not read.
package monitors
