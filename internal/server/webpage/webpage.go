// Package webpage holds the page that explores an index and a model. It loads nothing from elsewhere,
// and its scripts put text into the document only as text.
package webpage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"iter"
	"net/http"
	"path"
	"time"
)

//go:embed assets
var assets embed.FS

// policy allows the page's own files and nothing inline. With Trusted Types required and none allowed,
// the browser refuses innerHTML and its kin.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes does not depend on the system's table, since a module of a wrong type does not run.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// Files yields the path and the handler of each file. The page itself is at "/". It refers to the
// others and to the API by relative paths, so it works under a proxy's prefix.
func Files() iter.Seq2[string, http.Handler] {
	return func(yield func(string, http.Handler) bool) {
		// Embedded files can always be listed and read.
		names, _ := fs.Glob(assets, "assets/*")
		for _, name := range names {
			content, _ := assets.ReadFile(name)
			route := "/" + name
			if name == "assets/index.html" {
				route = "/"
			}
			if !yield(route, file(content, contentTypes[path.Ext(name)])) {
				return
			}
		}
	}
}

func file(content []byte, contentType string) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", contentType)
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}
