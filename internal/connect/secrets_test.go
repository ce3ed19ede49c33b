// The client trusts only the system's roots. This lets the tests put their own certificate in their place.
//go:debug x509usefallbackroots=1

package connect_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"github.com/skewscope/skewscope/internal/connect"
	"github.com/skewscope/skewscope/internal/testkit/fakespark"
)

// trustedCertificate borrows httptest's certificate for 127.0.0.1. A process can set its roots only once.
var trustedCertificate = sync.OnceValue(func() *tls.Certificate {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	x509.SetFallbackRoots(roots)
	return &server.TLS.Certificates[0]
})

func startWithTLS(t *testing.T) *fakespark.Server {
	t.Helper()
	return fakespark.Start(t, grpc.Creds(credentials.NewServerTLSFromCert(trustedCertificate())))
}

const secretOptions = "/;token=hidden%2Btoken==;x-api-key=hidden-key"

func TestTheTokenAndHeadersReachTheServer(t *testing.T) {
	server := startWithTLS(t)
	require.NoError(t, exec(t.Context(), newClient(t, server.Address+secretOptions), "SET a=1"))

	headers := server.Received("")[0].Headers
	assert.Equal(t, []string{"Bearer hidden+token=="}, headers.Get("authorization"))
	assert.Equal(t, []string{"hidden-key"}, headers.Get("x-api-key"))
}

func TestErrorsHideTheSecretsThatAServerQuotes(t *testing.T) {
	server := startWithTLS(t)
	client := newClient(t, server.Address+secretOptions)
	for code, start := range map[codes.Code]string{
		codes.Unauthenticated:  "the token was refused by Spark at " + server.Address,
		codes.PermissionDenied: "the token was refused by Spark at " + server.Address,
		codes.Unavailable:      "no answer from Spark at " + server.Address,
		codes.Internal:         "Spark",
	} {
		server.OnFunc("", func(st fakespark.Statement) fakespark.Reply {
			token, key := st.Headers.Get("authorization")[0], st.Headers.Get("x-api-key")[0]
			return fakespark.Reply{Err: status.Errorf(code, "got %s and %s", token, key)}
		})
		assert.EqualError(t, exec(t.Context(), client, "SET a=1"), start+": got Bearer *** and ***")
	}
}

func TestATokenIsNeverSentInTheClear(t *testing.T) {
	trustedCertificate()
	server := fakespark.Start(t)

	err := exec(t.Context(), newClient(t, server.Address+secretOptions+";use_ssl=false"), "SET a=1")
	require.ErrorContains(t, err, "no answer from Spark")
	assert.NotContains(t, err.Error(), "hidden")
	assert.Empty(t, server.Received(""))
}

func TestErrorsHideTheSecretsInTheUIsAddress(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"is not the UI of this Spark": http.NotFound,
		"(200 OK)":                    func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"(403 Forbidden)":             func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"no answer from Spark's UI":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		ui, err := connect.NewUI(strings.Replace(server.URL, "//", "//me:hidden@", 1) + "?key=hidden")
		require.NoError(t, err)

		_, err = ui.Jobs(t.Context(), "mine", "later")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hidden")
	}
}
