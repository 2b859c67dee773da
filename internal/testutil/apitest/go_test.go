package apitest

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
)

const module = "github.com/phrasemill/phrasemill/"

var private = regexp.MustCompile(`\binternal\b`)

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list"}, args...)...)
	cmd.Dir, cmd.Stderr = sharedtest.Repository(t), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestGoAPI(t *testing.T) {
	public := slices.DeleteFunc(goList(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./..."), private.MatchString)
	files := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-f", "{{.ImportPath}}={{.Export}}"}, public...)...) {
		path, file, _ := strings.Cut(line, "=")
		files[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	var lines []string
	for _, path := range public {
		p, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range p.Scope().Names() {
			for _, line := range describe(p.Scope().Lookup(name)) {
				// No program outside the module can make an argument of an internal type.
				if !private.MatchString(line) {
					lines = append(lines, strings.TrimPrefix(path, module)+": "+line)
				} else if !strings.HasPrefix(line, "func ") {
					t.Errorf("%s shows an internal type: %s", path, line)
				}
				if regexp.MustCompile(`\w\.\w+/`).MatchString(regexp.MustCompile("`.*`|\".*\"").ReplaceAllString(line, "")) {
					t.Errorf("%s shows a type of a dependency: %s", path, line)
				}
			}
		}
	}
	Compare(t, "go.txt", lines)
}

var parameterName = regexp.MustCompile(`(\(|, )\w+ ([^(]|\()`)

func describe(object types.Object) (lines []string) {
	show := func(t types.Type) string {
		return parameterName.ReplaceAllString(types.TypeString(t, func(p *types.Package) string {
			if p == object.Pkg() {
				return ""
			}
			return strings.TrimPrefix(p.Path(), module)
		}), "$1$2")
	}
	name := object.Name()
	if !object.Exported() {
		return nil
	}
	switch object := object.(type) {
	case *types.Const:
		// A format's version is there to be raised.
		if strings.HasSuffix(name, "Version") {
			return []string{fmt.Sprintf("const %s %s", name, show(object.Type()))}
		}
		return []string{fmt.Sprintf("const %s %s = %s", name, show(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{fmt.Sprintf("var %s %s", name, show(object.Type()))}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(show(object.Type()), "func")}
	}
	switch shape := object.Type().Underlying().(type) {
	case *types.Interface:
		// One line, since a new method breaks those who implement it.
		return []string{fmt.Sprintf("type %s %s", name, show(shape))}
	case *types.Struct:
		lines = []string{fmt.Sprintf("type %s struct", name)}
		for i := range shape.NumFields() {
			if field := shape.Field(i); field.Exported() {
				line := fmt.Sprintf("type %s, field %s %s", name, field.Name(), show(field.Type()))
				if field.Embedded() {
					line += ", embedded"
				}
				if tag := shape.Tag(i); tag != "" {
					line += " `" + tag + "`"
				}
				lines = append(lines, line)
			}
		}
	default:
		lines = []string{fmt.Sprintf("type %s %s", name, show(shape))}
	}
	byValue := types.NewMethodSet(object.Type())
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := "*" + name
			if byValue.Lookup(m.Pkg(), m.Name()) != nil {
				receiver = name
			}
			lines = append(lines, fmt.Sprintf("method (%s) %s%s", receiver, m.Name(), strings.TrimPrefix(show(m.Type()), "func")))
		}
	}
	return lines
}
