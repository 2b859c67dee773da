package server

import (
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has no label whose values a client chooses, or that grows with the number of builds.
type metrics struct {
	handler   http.Handler
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	batches   prometheus.Histogram
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &metrics{handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})}
	add := promauto.With(prometheus.WrapRegistererWithPrefix("phrasemill_", registry))
	m.requests = add.NewCounterVec(prometheus.CounterOpts{Name: "requests_total",
		Help: "Requests, by route and status."}, []string{"route", "status"})
	m.durations = add.NewHistogramVec(prometheus.HistogramOpts{Name: "request_duration_seconds",
		Help: "Time from a request's headers to its answer.", Buckets: prometheus.ExponentialBuckets(0.000125, 2, 20),
	}, []string{"route"})
	m.batches = add.NewHistogram(prometheus.HistogramOpts{Name: "model_batch_size",
		Help: "Sentences in a call of the model.", Buckets: prometheus.ExponentialBuckets(1, 2, 8)})
	for name, queued := range map[string]func() int{"index": s.queries.queued, "model": s.batcher.queued} {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: "queued_requests", Help: "Requests that wait for their turn.",
			ConstLabels: prometheus.Labels{"queue": name}}, func() float64 { return float64(queued()) })
	}
	if s.config.Dir != "" {
		addBuildMetrics(add, s.builds)
	}
	return m
}

func addBuildMetrics(add promauto.Factory, bs *builds) {
	counter := func(name, help string, n *atomic.Int64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(n.Load()) })
	}
	counter("build_switches_total", "Switches to another build.", &bs.switches)
	counter("build_refusals_total", "Times that a published build was checked and refused.", &bs.refusals)
	gauge := func(name, help string, value func(*indexInfo) int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if info := bs.describe(); info != nil {
				return float64(value(info))
			}
			return 0
		})
	}
	gauge("build_refused", "1 while the published build is refused and an older one is in use.",
		func(i *indexInfo) int { return min(len(i.Refused), 1) })
	gauge("build_created_timestamp_seconds", "When the build in use was made.",
		func(i *indexInfo) int { return int(i.Created.Unix()) })
	gauge("index_sentences", "Sentences in the index in use.", func(i *indexInfo) int { return i.Sentences })
}
