package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/pipeline"
)

func newChineseIndex(t testing.TB) string {
	config := pipeline.DefaultConfig()
	config.Train, config.Output, config.Stdin = []string{"-"}, t.TempDir(), strings.NewReader("他购买面包。\t他买了蛋糕。\n")
	_, err := pipeline.Prepare(t.Context(), config)
	check(t, err)
	return config.Output
}

func TestAChineseIndexIsServedInChinese(t *testing.T) {
	s, body := start(t, Config{Dir: newChineseIndex(t)}), `{"sentence":"我们喜欢电影。"}`
	s.get("/v1/info").want(t, http.StatusOK, `"language":"zh"`)
	s.post("/v1/parse", body).want(t, http.StatusOK, `"tree":null`, `"pos":"r v n w"`)
	s.post("/v1/exemplars", body).want(t, http.StatusOK, `{"sentence":"他购买面包。","key":"r v n w","distance":0}`)
}
