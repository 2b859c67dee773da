package server

import (
	"fmt"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/phrasemill/phrasemill/internal/testutil/apitest"
)

// Other tests hold the handlers to the description.
func TestRoutesAreThosePromised(t *testing.T) {
	var lines []string
	for path, item := range description(t).Paths.Map() {
		for method, operation := range item.Operations() {
			for status, response := range operation.Responses.Map() {
				for kind, content := range response.Value.Content {
					lines = append(lines, fmt.Sprintf("%s %s answers %s %s %s", method, path, status, kind, typeOf(content.Schema)))
				}
			}
			if body := operation.RequestBody; body != nil {
				for kind, content := range body.Value.Content {
					lines = append(lines, fmt.Sprintf("%s %s takes %s %s", method, path, kind, typeOf(content.Schema)))
				}
			}
		}
	}
	for name, schema := range description(t).Components.Schemas {
		lines = append(lines, fieldsOf(name, schema.Value)...)
	}
	apitest.Compare(t, "routes.txt", lines)
}

func typeOf(schema *openapi3.SchemaRef) string {
	switch {
	case schema == nil:
		return "anything"
	case schema.Ref != "":
		return strings.TrimPrefix(schema.Ref, "#/components/schemas/")
	case schema.Value.Items != nil:
		return "[" + typeOf(schema.Value.Items) + "]"
	}
	names := append([]string{}, schema.Value.Type.Slice()...)
	for _, choice := range append(append(openapi3.SchemaRefs{}, schema.Value.OneOf...), schema.Value.AnyOf...) {
		names = append(names, typeOf(choice))
	}
	return strings.Join(names, "|")
}

func fieldsOf(name string, schema *openapi3.Schema) []string {
	var lines []string
	for field, value := range schema.Properties {
		lines = append(lines, fmt.Sprintf("%s.%s %s", name, field, typeOf(value)))
		if value.Ref == "" {
			lines = append(lines, fieldsOf(name+"."+field, value.Value)...)
		}
	}
	for _, field := range schema.Required {
		lines = append(lines, fmt.Sprintf("%s.%s is required", name, field))
	}
	for _, value := range schema.Enum {
		lines = append(lines, fmt.Sprintf("%s may be %v", name, value))
	}
	for _, inner := range append(append(openapi3.SchemaRefs{schema.Items}, schema.OneOf...), schema.AllOf...) {
		if inner != nil && inner.Ref == "" {
			lines = append(lines, fieldsOf(name, inner.Value)...)
		}
	}
	return lines
}
