// Package webpage holds the page that explores an index and a model. It loads nothing from elsewhere,
// and its scripts put text into the document only as text.
package webpage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"
)

//go:embed assets
var assets embed.FS

// policy allows the page's own files and nothing inline. With Trusted Types required and none allowed,
// the browser refuses innerHTML and its kin.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes does not depend on the system's table, since a module of a wrong type does not run.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// Files returns the handler of each file, by its path. The page itself is at "/". It refers to the
// others and to the API by relative paths, so it works under a proxy's prefix.
func Files() map[string]http.Handler {
	files := map[string]http.Handler{"/": file("assets/index.html")}
	names, _ := fs.Glob(assets, "assets/*") // Embedded files can always be listed and read.
	for _, name := range names {
		files["/"+name] = file(name)
	}
	delete(files, "/assets/index.html")
	return files
}

func file(name string) http.HandlerFunc {
	content, _ := assets.ReadFile(name)
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", contentTypes[path.Ext(name)])
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}
