package cli

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
	"github.com/phrasemill/phrasemill/internal/testutil/sharedtest"
)

// settingsIn returns the values that a file gives the type fault.Setting, by a declaration or by a conversion.
// One that ends in a dot goes into prefixes, and counts where a field's name is added to it.
func settingsIn(file *ast.File, prefixes map[string]ast.Expr) (values []ast.Expr) {
	isSetting := func(e ast.Expr) bool { return e != nil && types.ExprString(e) == "fault.Setting" }
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ValueSpec:
			if isSetting(node.Type) && strings.HasSuffix(types.ExprString(node.Values[0]), `."`) {
				prefixes[node.Names[0].Name] = node.Values[0]
			} else if isSetting(node.Type) {
				values = append(values, node.Values...)
			}
		case *ast.BinaryExpr:
			if prefix := prefixes[types.ExprString(node.X)]; prefix != nil {
				values = append(values, &ast.BinaryExpr{X: prefix, Op: node.Op, Y: node.Y})
			}
		case *ast.CallExpr:
			if isSetting(node.Fun) {
				values = append(values, node.Args...)
			}
		}
	}
	return values
}

func TestEachSettingHasAFlag(t *testing.T) {
	files := token.NewFileSet()
	var settings []ast.Expr
	prefixes := map[string]ast.Expr{}
	err := filepath.WalkDir(sharedtest.Repository(t), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		if filepath.Base(path) == "reasons.go" {
			return nil // The settings of its gates and their flags are made from one list.
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		settings = append(settings, settingsIn(file, prefixes)...)
		return err
	})
	if err != nil || len(settings) == 0 {
		t.Fatalf("found %d settings: %v", len(settings), err)
	}
	flags := flagNames()
	for _, setting := range settings {
		place := files.Position(setting.Pos())
		name, err := types.Eval(files, nil, token.NoPos, types.ExprString(setting))
		if err != nil {
			t.Errorf("%s: write the setting as a string literal, so that this test can check it: %v", place, err)
		} else if flags[fault.Setting(constant.StringVal(name.Value))] == "" {
			t.Errorf("%s: no table in advice_*.go has the setting %s", place, name.Value)
		}
	}
}

func TestAdviceNamesRealFlags(t *testing.T) {
	var recorded []string
	for _, name := range []string{"phrasemill.txt", "phrasemill-cluster.txt"} {
		text, err := os.ReadFile(filepath.Join(sharedtest.Repository(t), "api", name))
		if err != nil {
			t.Fatal(err)
		}
		recorded = append(recorded, strings.Fields(string(text))...)
	}
	flagPattern := regexp.MustCompile(`\B--?[a-z][a-z0-9-]*`)
	for setting, advice := range flagNames() {
		for _, flag := range flagPattern.FindAllString(advice, -1) {
			if !slices.Contains(recorded, flag) {
				t.Errorf("the advice for %q names %s, which no command has", setting, flag)
			}
		}
	}
}
