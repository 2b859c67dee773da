package server

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// Nothing listens here, and each host is a literal, so none is looked up.
func TestOtherAddressesNeedATokenOrTheFlag(t *testing.T) {
	for address, loopback := range map[string]bool{
		"127.0.0.1:0": true, "127.8.9.1:80": true, "[::1]:80": true,
		":80": false, "": false, "0.0.0.0:80": false, "[::]:80": false, "192.0.2.1:80": false, "[::ffff:192.0.2.1]:80": false,
	} {
		if _, err := (Access{}).Address(address); (err == nil) != loopback || (err != nil && !strings.Contains(err.Error(), "--no-auth")) {
			t.Errorf("%q without a token: %v", address, err)
		}
		for _, access := range []Access{{Token: "secret"}, {NoAuth: true}} {
			if _, err := access.Address(address); err != nil {
				t.Errorf("%q with %+v: %v", address, access, err)
			}
		}
	}
	for address, access := range map[string]Access{"8080": {}, "127.0.0.1:1": {Token: "two\nlines"}, "127.0.0.1:2": {Token: "a", NoAuth: true}} {
		if _, err := access.Address(address); fault.Status(err) != fault.StatusInput {
			t.Errorf("%q with %+v: %v", address, access, err)
		}
	}
}

func TestToken(t *testing.T) {
	s := start(t, Config{Model: newEcho(), Access: Access{Token: "secret"}})
	for header, status := range map[string]int{
		"Bearer secret": 200, "bearer  secret": 200,
		"": 401, "Bearer": 401, "Bearer secre": 401, "Bearer secrets": 401, "Bearer SECRET": 401, "secret": 401, "Basic secret": 401,
	} {
		s.get("/v1/info", "Authorization", header).want(t, status)
	}
	s.get("/").want(t, 200, "<title>phrasemill")
	s.get("/v1/info", "Authorization", "Bearer secret", "Host", "proxy.example").want(t, 200)
}

func TestOtherSitesCannotUseALoopbackServer(t *testing.T) {
	s := start(t, Config{Model: newEcho(), Access: Access{Hosts: []string{"Mill.example"}}})
	const body = `{"source":"a"}`
	for _, host := range []string{"localhost:1", "LOCALHOST.", "127.0.0.1", "[::1]:80", "[::1]", "mill.example:443"} {
		s.post("/v1/paraphrases", body, "Host", host).want(t, 200)
	}
	for _, host := range []string{"other.example", "localhost.example:80", "127.0.0.1.example", "a.mill.example", "0.0.0.0"} {
		s.post("/v1/paraphrases", body, "Host", host, "Origin", "http://"+host).want(t, 403, "wrong_host", "--allow-host")
		s.get("/v1/info", "Host", host).want(t, 403)
	}
	s.post("/v1/paraphrases", body, "Origin", "http://"+s.address).want(t, 200)
	for _, header := range [][]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Sec-Fetch-Site", "same-site"}} {
		s.post("/v1/paraphrases", body, header...).want(t, 403, "cross_origin")
	}
	if err := (Access{NoAuth: true}).check(httptest.NewRequest("GET", "http://other.example/", nil), false, false); err != nil {
		t.Errorf("a server that is open to all refuses a name: %v", err)
	}
}
